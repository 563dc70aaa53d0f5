from fastapi import APIRouter

from buycast.keys import service
from buycast.keys.schemas import KeyRequest, Keys, NewKey
from buycast.web.routing import Caller, Id

router = APIRouter(prefix="/v1/keys", tags=["keys"])


@router.post("", status_code=201, summary="Make a key")
def create_key(body: KeyRequest, call: Caller) -> NewKey:
    return service.create_key(call.database, body)


@router.get("", summary="List the keys")
def list_keys(call: Caller) -> Keys:
    return Keys(keys=service.list_keys(call.database))


@router.delete("/{id}", status_code=204, summary="Revoke a key")
def revoke_key(id: Id, call: Caller) -> None:
    service.revoke_key(call.database, id)
