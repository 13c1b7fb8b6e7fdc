"""Shrink a failing graph until nothing more can go."""

from collections.abc import Callable, Iterable
from functools import partial

from tensorhunt.graphs.case import Case
from tensorhunt.reducers.graph import details, dimensions, operators, structure
from tensorhunt.reducers.graph.order import size
from tensorhunt.reducers.reduction import Reduction
from tensorhunt.reducers.search import Edit, OutOfTime, sweeping
from tensorhunt.triage.oracle.verdicts import Kind, Verdict

Propose = Callable[[Case], Iterable[Edit[Case]]]


class GraphReduction(Reduction[Case]):
    """Shrinks a failing graph: its nodes, operators, sizes, attributes, dtypes and values."""

    _size = staticmethod(size)

    async def shrink_structure(self) -> bool:
        passes = [sweeping(*self._pruning), self._remove_operations]
        return await self.remove_nodes() and await self.search.settle(passes)

    async def remove_nodes(self) -> bool:
        """Find a window of nodes that fails, the last node that it needs, and then its sources."""
        search = self.search
        try:
            await search.run(sweeping(self._keep_one_output))
            if not await search.settle([sweeping(partial(structure.windows, self._remove))]):
                return False
            kept = await search.truncate(structure.node_ids(search.best), self._remove)
            chances = partial(structure.chances, last=kept[-1:])
            await search.remove(structure.node_ids, self._remove, chances)
        except OutOfTime:
            return False
        return await search.settle([self._remove_operations])

    async def shrink_operators(self) -> bool:
        """Take a shorter spelling while the operators are still those that the rules know."""
        sweep, settle = sweeping(self._plainer_operators, *self._pruning), self.search.settle
        return await settle([self._take_variants]) and await settle(
            [sweep, self._remove_operations]
        )

    async def shrink_sizes(self) -> bool:
        return await self.search.settle([sweeping(dimensions.shrink_dimensions)])

    async def shrink_details(self) -> bool:
        sweep = sweeping(
            dimensions.shrink_dimensions,
            dimensions.drop_axes,
            details.drop_attributes,
            details.use_usual_opset,
            details.simplify_dtypes,
            details.constants_to_inputs,
            details.simplify_values,
            self._plainer_operators,
            *self._pruning,
        )
        return await self.search.settle([sweep, self._remove_operations])

    @property
    def _pruning(self) -> list[Propose]:
        bypassing = [structure.drop_outputs, structure.bypass_nodes, structure.drop_operands]
        return [self._keep_one_output, *bypassing]

    def _keep_one_output(self, case: Case) -> Iterable[Edit[Case]]:
        return structure.keep_one_output(case, self.verdict.mismatched)

    def _plainer_operators(self, case: Case) -> Iterable[Edit[Case]]:
        return operators.simplify_operators(case, has_message=self._original.kind is Kind.ERROR)

    def _is_stray(self, case: Case, verdict: Verdict) -> bool:
        """Whether another failure is a new one. With an opaque node the model may be invalid."""
        return not case.graph.opaque_nodes and super()._is_stray(case, verdict)
