"""``make data``: download the two public sets that stand in for the papers' own."""

from dataclasses import dataclass
from pathlib import Path

from common.errors import InputError
from common.progress import say
from facesleuth.cli.shell import run

ROOT = Path("data")


@dataclass(frozen=True)
class KaggleSet:
    name: str
    handle: str
    inside: str  # the folder of the archive that holds the classes
    terms: str

    @property
    def folder(self) -> Path:
        return ROOT / self.name / self.inside

    def download(self) -> None:
        """The folder gets its name last, so that half a download is never trained on."""
        import kagglehub

        if not self.folder.exists():
            scratch = ROOT / f".{self.name}"
            try:
                kagglehub.dataset_download(
                    self.handle, output_dir=str(scratch), force_download=True
                )
            except Exception as error:  # its own errors, and those of its HTTP library
                raise InputError(
                    f"Could not download {self.handle} from Kaggle: {error}"
                ) from error
            if not (scratch / self.inside).is_dir():
                raise InputError(f"{self.handle} came without {self.inside}/. See {scratch}.")
            scratch.rename(ROOT / self.name)
        say(f"{self.folder}: {self.terms}")


STYLEGAN = KaggleSet(
    "stylegan",
    "sachchitkunichetty/rvf10k",
    "rvf10k",
    "Non-commercial use. FFHQ and StyleGAN are by NVIDIA.",
)
PHOTOSHOP = KaggleSet(
    "photoshop",
    "ciplab/real-and-fake-face-detection",
    "real_and_fake_face",
    "Non-commercial use. By CIPLAB, Yonsei University.",
)


def main() -> None:
    """Download the stylegan and photoshop sets into data/."""
    STYLEGAN.download()
    PHOTOSHOP.download()


if __name__ == "__main__":
    run(main)
