"""The Flask application: the page, the routes, the guard, and errors as JSON."""

import mimetypes

from flask import Flask
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from eigenfaces.errors import EigenfacesError
from eigenfaces.web.collection import Collection
from eigenfaces.web.guard import add_safety_headers, refuse_other_sites, require_token
from eigenfaces.web.history import History
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.refusals import MOST_PHOTOS, UPLOAD_LIMIT, http_error, refusal, too_large
from eigenfaces.web.routes import api
from eigenfaces.web.workers import Workers

_MOST_FIELDS = 5  # of a form, beside its photos


def create_app(
    model: LiveModel, workers: Workers, token: str, collection: Collection | None = None
) -> Flask:
    """Make the application, for those who have the token."""
    # Windows may have these registered as plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.config.update(
        MODEL=model,
        WORKERS=workers,
        TOKEN=token,
        COLLECTION=collection,
        HISTORY=History(model),
        MAX_CONTENT_LENGTH=UPLOAD_LIMIT,
        MAX_FORM_PARTS=MOST_PHOTOS + _MOST_FIELDS,
    )
    app.before_request(refuse_other_sites)
    app.before_request(require_token)
    app.after_request(add_safety_headers)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.register_blueprint(api)
    app.register_error_handler(EigenfacesError, refusal)
    app.register_error_handler(RequestEntityTooLarge, too_large)
    app.register_error_handler(HTTPException, http_error)
    return app
