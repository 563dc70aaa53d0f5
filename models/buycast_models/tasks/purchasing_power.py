from buycast_models.tasks.base import Task
from buycast_models.tasks.svm_options import CS_SVM, CS_SVM_BAGGING
from buycast_models.tasks.tables import ON_TABLE
from buycast_models.tasks.windows import on_events

TASK = Task(
    name="purchasing_power",
    question="Who will be among the biggest spenders?",
    headline="roc_auc",
    on_events=on_events(horizon_days=90, by_spend=True),
    on_table=ON_TABLE,
    algorithms={"cs_svm": CS_SVM, "cs_svm_bagging": CS_SVM_BAGGING},
    profiles_tgi=True,
)
