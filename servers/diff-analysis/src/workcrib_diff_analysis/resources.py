"""The diff-analysis server's resources."""

from workcrib_core import Call
from workcrib_core.errors import NotFoundError, did_you_mean, shortened
from workcrib_core.fields import Name
from workcrib_diff_analysis import catalog, server
from workcrib_diff_analysis.models import Catalog, RuleDetail, RuleSummary


@server.resource("rules://catalog")
def rule_catalog(call: Call) -> Catalog:
    """Every review rule, with its severity, topic and language."""
    return Catalog(rules=[RuleSummary.model_validate(each) for each in catalog.rules().values()])


@server.resource("rules://{id}", id=lambda call: catalog.rules())
def rule(call: Call, id: Name) -> RuleDetail:
    """A review rule: its reason, its fix, code that it fires on and a near miss."""
    if found := catalog.rules().get(id.lower()):
        return RuleDetail.model_validate(found)
    raise NotFoundError(
        f"No rule {shortened(id)}.{did_you_mean(id, catalog.rules())} rules://catalog lists all."
    )
