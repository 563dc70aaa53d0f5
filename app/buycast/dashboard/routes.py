from fastapi import APIRouter, Response

from buycast.dashboard.assets import asset, home_page
from buycast.web.routing import access

router = APIRouter(include_in_schema=False)

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_GUARDS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


@router.get("/", openapi_extra=access("public"))
def dashboard() -> Response:
    return Response(home_page(), headers=_GUARDS | {"Cache-Control": "no-cache"}, media_type="text/html")


@router.get("/dashboard/{path:path}", openapi_extra=access("public"))
async def dashboard_asset(path: str) -> Response:
    content, media_type = asset(path)
    lasting = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(content, headers=_GUARDS | lasting, media_type=media_type)
