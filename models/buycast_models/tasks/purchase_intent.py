from buycast_models.tasks.base import Task
from buycast_models.tasks.daee_options import DAEE
from buycast_models.tasks.tables import ON_TABLE
from buycast_models.tasks.windows import on_events

TASK = Task(
    name="purchase_intent",
    question="Of those seen at all, who will buy soon?",
    headline="roc_auc",
    on_events=on_events(horizon_days=7),
    on_table=ON_TABLE,
    algorithms={"daee": DAEE},
)
