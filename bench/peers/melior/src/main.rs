//! The jobs of bench/ir.bench.ts, through melior.

use melior::{
    Context,
    dialect::{DialectHandle, arith, func, memref},
    ir::{
        attribute::{IntegerAttribute, StringAttribute, TypeAttribute},
        operation::{OperationLike, WalkOrder, WalkResult},
        r#type::{FunctionType, IntegerType, MemRefType},
        *,
    },
};
use std::{env, time::Instant};

fn build(context: &Context, mixed: bool, count: usize) -> (u128, Module<'_>) {
    let at = Location::unknown(context);
    let i32: Type = IntegerType::new(context, 32).into();
    let inputs = [i32, i32, MemRefType::new(i32, &[], None, None).into()];
    let body = Block::new(&inputs.map(|input| (input, at)));
    let [mut x, y, cell]: [Value; 3] = [0, 1, 2].map(|i| body.argument(i).unwrap().into());
    let add = |op| -> Value { body.append_operation(op).result(0).unwrap().into() };

    let start = Instant::now();
    for _ in 0..if mixed { 0 } else { count } {
        x = add(arith::addi(x, y, at));
    }
    for i in 0..if mixed { count / 6 } else { 0 } {
        let value = IntegerAttribute::new(i32, i as i64 % 64).into();
        let sum = add(arith::addi(x, add(arith::constant(context, value, at)), at));
        let product = add(arith::muli(sum, y, at));
        let less = add(arith::cmpi(context, arith::CmpiPredicate::Slt, product, sum, at));
        x = add(arith::select(less, product, y, at));
        body.append_operation(memref::store(x, cell, &[], at));
    }
    let elapsed = start.elapsed().as_nanos();

    body.append_operation(func::r#return(&[x], at));
    let region = Region::new();
    region.append_block(body);
    let name = StringAttribute::new(context, "f");
    let signature = TypeAttribute::new(FunctionType::new(context, &inputs, &[i32]).into());
    let module = Module::new(at);
    module.body().append_operation(func::func(context, name, signature, region, &[], at));
    (elapsed, module)
}

fn run(job: &str, count: usize) -> (u128, String) {
    let context = Context::new();
    for dialect in [DialectHandle::arith(), DialectHandle::func(), DialectHandle::memref()] {
        dialect.load_dialect(&context);
    }
    let (elapsed, built) = build(&context, job == "mix", count);
    let text = built.as_operation().to_string();
    if job != "walk" {
        return (elapsed, text);
    }

    let module = Module::parse(&context, &text).unwrap();
    let i32: Type = IntegerType::new(&context, 32).into();
    let name = Identifier::new(&context, "arith.addi");
    let mut found = 0;
    let start = Instant::now();
    module.as_operation().walk(WalkOrder::PostOrder, |op| {
        if op.name() == name && op.operand(0).unwrap().r#type() == i32 {
            found += 1;
        }
        WalkResult::Advance
    });
    (start.elapsed().as_nanos(), found.to_string())
}

fn main() {
    let arguments: Vec<String> = env::args().collect();
    let mut result = String::new();
    for _ in 0..arguments[3].parse().unwrap() {
        let (elapsed, text) = run(&arguments[1], arguments[2].parse().unwrap());
        print!("{elapsed} ");
        result = text;
    }
    print!("\n{result}");
}
