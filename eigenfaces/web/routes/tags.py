"""Routes that count, and then write, the tags of the served folder."""

from typing import Any

from flask import Blueprint, request

from eigenfaces.archive.judging import judge
from eigenfaces.archive.tagging import plan_tags
from eigenfaces.errors import notify
from eigenfaces.runtime.progress import Progress
from eigenfaces.web import context
from eigenfaces.web.changing import change
from eigenfaces.web.refusals import Answer

routes = Blueprint("tags", __name__)


@routes.route("/folder/tags", methods=["GET", "POST"])
def tags() -> Answer:
    """As `eigenfaces tag`, in sum. GET is its dry run."""
    version, model = context.live().version(), context.model()
    collection, contents, workers = context.collection(), context.contents(), context.workers()
    writes = request.method == "POST"

    def work(progress: Progress) -> dict[str, Any]:
        progress("Naming the faces", 0, 0)
        photos = contents.photos_now(model.aligner(), collection.holds)
        judged = workers.search(lambda: judge(model, photos))
        plan = plan_tags(judged, model=model, progress=progress)
        for each in plan.write(progress) if writes else plan.photos:
            if each.error:
                notify(str(each.error), each.path)
        return {"summary": plan.summary(), "changes": len(plan.changes()), "version": version}

    return change(work)
