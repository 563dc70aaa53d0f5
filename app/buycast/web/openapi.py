"""What the gateway does, added to the OpenAPI document."""

from typing import Any

from buycast.web.problems import MEDIA_TYPE, ProblemReply

_PROBLEM = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}


def add_keys_and_problems(document: dict[str, Any]) -> None:
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    components["schemas"]["Problem"] = ProblemReply.model_json_schema()
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    for operation in (operation for path in document["paths"].values() for operation in path.values()):
        for internal in ("x-direct", "x-upload"):
            operation.pop(internal, None)
        if (scope := operation.setdefault("x-scope", "admin")) != "public":
            operation["security"] = [{"key": []}]
            operation["description"] = (
                f"{operation.get('description', '')}\n\nNeeds the `{scope}` scope.".strip()
            )
        operation["responses"].pop("422", None)
        operation["responses"]["4XX"] = {
            "description": "`detail` names the input at fault and the remedy.",
            **_PROBLEM,
        }
        operation["responses"]["5XX"] = {
            "description": "The database is away (503) or the disk full (507).",
            **_PROBLEM,
        }
