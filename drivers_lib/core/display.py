"""Objects that show themselves in Jupyter, though the code that computes them draws nothing."""

from pkgutil import resolve_name
from typing import ClassVar


class Displayed:
    """Left at the end of a cell, it shows its main table and chart.

    `_overview` names the section that does so, as "module:function", to be imported only then.
    """

    _overview: ClassVar[str]

    def _repr_html_(self) -> str:
        return resolve_name(f"drivers_lib.{self._overview}")(self)._repr_html_()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """A notebook saves the plain text too, and the fields may hold people's rows."""
        return {"text/plain": f"<{type(self).__name__}>", "text/html": self._repr_html_()}


class DisplayedEstimator(Displayed):
    """The same for a scikit-learn estimator, which keeps its usual diagram until it is fitted."""

    def _repr_html_(self) -> str:
        from sklearn.utils import estimator_html_repr

        if not any(name.endswith("_") for name in vars(self)):
            return estimator_html_repr(self)
        return super()._repr_html_()

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
