from export.studio import studio  # noqa: F401
from vendors.service import new_user, service  # noqa: F401
