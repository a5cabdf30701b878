"""The environments server's resources."""

from workcrib_core import Call
from workcrib_environments import server
from workcrib_environments.compose import recipes
from workcrib_environments.models import Recipes, RecipeSummary


@server.resource("recipes://services")
def service_recipes(call: Call) -> Recipes:
    """The services that generate-compose knows, and the packages that call for each."""
    return Recipes(recipes=[RecipeSummary.model_validate(each) for each in recipes.catalog()])
