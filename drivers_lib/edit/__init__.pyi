from .page.editor import Editor
from .project import open_project
