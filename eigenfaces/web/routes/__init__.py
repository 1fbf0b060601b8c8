"""The routes under /api, which docs/web.md describes."""

from flask import Blueprint

from eigenfaces.web.routes import changes, folder, model, recognition, rejections, space, tags

api = Blueprint("api", __name__, url_prefix="/api")
for _module in (model, recognition, changes, rejections, folder, tags, space):
    api.register_blueprint(_module.routes)
