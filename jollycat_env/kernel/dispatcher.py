"""Numba's dispatcher, made to compile in a third of the time.

Numba would optimise every function, make machine code of it and wrap it for Python, and then do all
that again in each function that inlines it. It would also compile a function anew for each constant
and each width of integer that it is given. Here a call from compiled code yields only LLVM's
intermediate code, for 64-bit integers. The function that Python calls takes that in, and is
optimised once, as a whole.
"""

import gc
from typing import Any

from numba.core import codegen, compiler, registry, types, typing
from numba.core.types.misc import unliteral

# The passes for what our code does not use: `with`, closures, `raise`, literals, array expressions.
_NEEDLESS = {
    *("WithLifting", "InlineClosureLikes", "MakeFunctionToJitFunction", "InlineInlinables"),
    *("RewriteDynamicRaises", "FindLiterallyCalls", "LiteralUnroll", "NopythonRewrites"),
    *("LiteralPropagationSubPipelinePass", "DeadBranchPrune", "DumpParforDiagnostics"),
}


class _Whole(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Machine code, without the two earlier passes that serve only to prune reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Intermediate(_Whole):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]


class _OuterCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        state, was_collecting = self.state, gc.isenabled()
        if not state.flags.nrt:
            state.library = _Whole(state.targetctx.codegen(), function.__qualname__)
            state.library.enable_object_caching()
        gc.disable()  # it would search the compiler's many objects again and again
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _UnaliasedCompiler(_OuterCompiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.flags.noalias = True
        return super().compile_extra(function)


class _InnerCompiler(_Compiler):
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.flags.no_compile = state.flags.no_cpython_wrapper = True
        state.library = _Intermediate(state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class Dispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """Numba calls the two methods here only for a call from compiled code."""

    def __init__(self, function: Any, options: dict[str, Any], unaliased: bool) -> None:
        super().__init__(function, {}, options, _UnaliasedCompiler if unaliased else _OuterCompiler)
        like_outer = type(self._compiler)
        self._inner_compiler = like_outer(function, self.targetdescr, options, {}, _InnerCompiler)
        self._inner: dict[tuple[Any, ...], Any] = {}  # by the types of the arguments

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        python_signature, given = self._compiler.fold_argument_types(arguments, keywords)
        plain = tuple(map(_plain, given))
        if plain not in self._inner:
            result = self._inner[plain] = self._inner_compiler.compile(plain, None)
            self.targetctx.insert_user_function(result.library, result.fndesc, [result.library])
        name, signature = self.__name__, self._inner[plain].signature
        return typing.make_concrete_template(name, name, [signature]), python_signature, plain, {}

    def get_overload(self, arguments: Any) -> Any:
        return self._inner[tuple(arguments)].library


def _plain(kind: Any) -> Any:
    kind = unliteral(kind)
    return types.int64 if kind in types.integer_domain and kind.bitwidth < 64 else kind
