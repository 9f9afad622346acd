"""The jobs of bench/ir.bench.ts, through upstream's Python bindings as jaxlib ships them."""

import sys
import time

from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import arith, func, memref


def build(mixed, count):
    module = ir.Module.create()
    i32 = ir.IntegerType.get_signless(32)
    with ir.InsertionPoint(module.body):
        function = func.FuncOp("f", ([i32, i32, ir.MemRefType.get([], i32)], [i32]))
    body = function.add_entry_block()
    x, y, cell = body.arguments
    with ir.InsertionPoint(body):
        start = time.perf_counter_ns()
        for _ in range(0 if mixed else count):
            x = arith.addi(x, y)
        for i in range(count // 6 if mixed else 0):
            total = arith.addi(x, arith.constant(i32, i % 64))
            product = arith.muli(total, y)
            less = arith.cmpi(arith.CmpIPredicate.slt, product, total)
            x = arith.select(less, product, y)
            memref.store(x, cell, [])
        elapsed = time.perf_counter_ns() - start
        func.ReturnOp([x])
    return elapsed, module


def walk(module):
    i32 = ir.IntegerType.get_signless(32)
    found = 0

    def visit(operation):
        nonlocal found
        op = operation.opview
        if isinstance(op, arith.AddIOp) and op.lhs.type == i32:
            found += 1
        return ir.WalkResult.ADVANCE

    start = time.perf_counter_ns()
    module.operation.walk(visit)
    return time.perf_counter_ns() - start, found


def run(job, count):
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    with ir.Context() as context, ir.Location.unknown():
        context.append_dialect_registry(registry)
        context.load_all_available_dialects()
        elapsed, module = build(job == "mix", count)
        if job == "walk":
            return walk(ir.Module.parse(str(module)))
        return elapsed, str(module)


outcomes = [run(sys.argv[1], int(sys.argv[2])) for _ in range(int(sys.argv[3]))]
print(*(elapsed for elapsed, _ in outcomes))
print(outcomes[-1][1], end="")
