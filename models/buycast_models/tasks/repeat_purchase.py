from buycast_models.tasks.base import Task
from buycast_models.tasks.svm_options import ISSA_SSVM
from buycast_models.tasks.tables import ON_TABLE
from buycast_models.tasks.windows import on_events

TASK = Task(
    name="repeat_purchase",
    question="Of those who have bought, who will buy again?",
    headline="roc_auc",
    on_events=on_events(horizon_days=90),
    on_table=ON_TABLE,
    algorithms={"issa_ssvm": ISSA_SSVM},
    buyers_only=True,
)
