"""What a panel of readers would probably say about one characteristic."""

from dataclasses import dataclass

from .scales import SCALES


@dataclass(frozen=True)
class Prediction:
    """The share of readers expected to give each grade.

    Calcification has two outcomes, absent and present, in that order.
    """

    key: str
    probabilities: tuple[float, ...]

    @property
    def words(self) -> tuple[str, ...]:
        """The name of each outcome."""
        return ("absent", "present") if self.key == "calcification" else SCALES[self.key].words

    @property
    def expected(self) -> float:
        """The panel's expected mean grade; for calcification, the probability that it is present."""
        if self.key == "calcification":
            return self.probabilities[1]
        return sum(grade * share for grade, share in enumerate(self.probabilities, start=1))

    @property
    def word(self) -> str:
        """The outcome nearest the expected one."""
        return self.words[round(self.expected) - (self.key != "calcification")]
