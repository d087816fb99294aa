"""Each case yields rows of: the work, our figure, the baseline's, and their ratio."""

import statistics
from collections.abc import Callable, Iterator

from experiments.benchmarks.bench import Bench
from experiments.benchmarks.harness import Timing, call, command, python

Row = tuple[str, str, str, str]
Rows = Iterator[Row]

MODELS = ("tfid", "xception-hsc")
_STEPS, _CROPS = 4, 256
_SIZES = {"100 avatars": (100, False), "1,000 avatars": (1000, False), "20 at 12 MP": (20, True)}


def _times(work: str, ours: float, plain: float) -> Row:
    return work, f"{ours:.2f} s", f"{plain:.2f} s", f"{plain / ours:.1f}x"


def _rates(work: str, ours: float, plain: float) -> Row:
    return work, f"{ours:.1f}/s", f"{plain:.1f}/s", f"{ours / plain:.2f}x"


def _growth(work: str, large: Timing, small: Timing) -> Row:
    cells = [f"{each.seconds:.1f} s, {each.megabytes:,.0f} MB" for each in (large, small)]
    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
    return work, cells[0], cells[1], f"{time:.1f}x time, {memory:.2f}x memory"


def start(bench: Bench) -> Rows:
    def median(*arguments: object) -> float:
        return statistics.median(python(*arguments).seconds for _ in range(3))

    tensorflow = median("-c", "import tensorflow")
    yield _times(
        "--help, against importing TensorFlow", median("-m", "facesleuth", "--help"), tensorflow
    )
    for name in MODELS:
        photo = next(bench.photos(100).rglob("*.jpg"))
        ours = median("-m", "facesleuth", "scan", photo, "--model", bench.onnx(name))
        yield _times(f"one photo, {name} as ONNX, against that import", ours, tensorflow)


def prepare(bench: Bench) -> Rows:
    for title, (count, large) in _SIZES.items():
        photos = bench.photos(count, large=large)
        plain = call("plain:prepare", photos, bench.scratch())
        bench.empty_cache()
        yield _times(
            f"prepare {title}, Python", call("ours:prepare", photos).seconds, plain.seconds
        )
        bench.empty_cache()
        ours = command("prepare", photos, "--crop", "tfid")
        same = (
            f" ({call('ours:same_faces', plain.value).value} of its {len(plain.value)} faces)"
            if large
            else ""
        )
        yield _times(f"prepare {title}, command{same}", ours.seconds, plain.seconds)


def pipeline(bench: Bench) -> Rows:
    for kind in ("none", "flip", "seven"):
        rate = call("ours:pipeline", bench.photos(1000), kind).value
        yield _rates(f"input pipeline, augmentation {kind}, against 2,000/s", rate, 2000)


def train(bench: Bench) -> Rows:
    for name in MODELS:
        ours = call("ours:train", name, _STEPS, bench.photos(100)).value
        for title, onednn in (("stock Keras", False), ("Keras with oneDNN on", True)):
            plain = call("plain:train", name, _STEPS, onednn).value
            yield _rates(f"train {name}, against {title}", ours, plain)
        theirs = call("pytorch:train", name, _STEPS, False).value
        yield _rates(f"train {name}, against PyTorch", ours, theirs)


def compiled(bench: Bench) -> Rows:
    """Apart from ``train``, since compiling takes minutes."""
    for name in MODELS:
        theirs = call("pytorch:train", name, _STEPS, True).value
        ours = call("ours:train", name, _STEPS, bench.photos(100)).value
        yield _rates(f"train {name}, against torch.compile", ours, theirs)


def predict(bench: Bench) -> Rows:
    for name in MODELS:
        plain = call("plain:predict", bench.model(name), _CROPS).value
        for title, quantised in (("ONNX", False), ("quantised", True)):
            ours = call("ours:predict", bench.onnx(name, quantised=quantised), _CROPS).value
            yield _rates(f"predict {name}, {title}", ours, plain)


def trees(bench: Bench) -> Rows:
    (ours, auc), (plain, plain_auc) = (call("trees:fit", 2000, s).value for s in (bench.work, None))
    yield _times(f"XGBoost, 2,000 rows (AUC {auc:.3f} against {plain_auc:.3f})", ours, plain)


def scan(bench: Bench) -> Rows:
    for name in MODELS:
        model = bench.model(name)
        bench.empty_cache()
        cold = command("scan", bench.photos(100), "--model", model).seconds
        for title, (count, large) in _SIZES.items():
            photos, work = bench.photos(count, large=large), f"scan {title}, {name}"
            plain = call("plain:scan", photos, model).seconds
            if count == 100:
                yield _times(f"{work}, converting it first", cold, plain)
                yield _times(f"{work}, Python", call("ours:scan", photos, model).seconds, plain)
            yield _times(work, command("scan", photos, "--model", model).seconds, plain)
            if count == 1000:
                ours = command("scan", photos, "--model", bench.onnx(name, quantised=True))
                yield _times(f"{work}, quantised", ours.seconds, plain)
            if name == "tfid":
                ours = command("scan", photos)
                yield _times(f"scan {title}, bundled, against tfid", ours.seconds, plain)


def others(bench: Bench) -> Rows:
    model, photos = bench.model("tfid"), bench.photos(100)
    ours = command("export", model, "--format", "onnx", "--out", bench.scratch() / "a.onnx")
    yield _times(
        "export to ONNX", ours.seconds, call("plain:export", model, bench.work / "a.onnx").seconds
    )
    command("scan", next(photos.rglob("*.jpg")), "--model", model)
    ours = command("evaluate", photos, "--model", model, "--include-seen")
    yield _times(
        "evaluate 100 avatars", ours.seconds, call("plain:evaluate", photos, model).seconds
    )
    ours = command("cam", photos, "--model", model, "--out", bench.scratch())
    yield _times(
        "cam of 100 avatars",
        ours.seconds,
        call("plain:cam", photos, model, bench.scratch()).seconds,
    )


def growth(bench: Bench) -> Rows:
    """Here the baseline is a tenth of the photos."""
    model = bench.onnx("tfid")
    commands: dict[str, Callable[[], tuple[object, ...]]] = {
        "prepare": lambda: (),
        "train tfid": lambda: ("--profile", "paper", "--epochs", 1, "--out", bench.scratch()),
        "evaluate": lambda: ("--model", model, "--include-seen"),
    }
    for name, options in commands.items():
        timings = []
        for count in (1000, 100):
            bench.empty_cache()
            timings.append(command(*name.split(), bench.photos(count), *options()))
        yield _growth(f"{name}: 1,000 photos against 100", *timings)


def many_photos(bench: Bench) -> Rows:
    """Most of the files are empty, so that this takes minutes. Each still gets its row."""
    model, timings = bench.onnx("xception-hsc"), []
    for count in (100_000, 1000):
        empty = bench.scratch()
        for n in range(count - count // 25):
            (empty / f"{n}.jpg").touch()
        paths, out = (bench.photos(count // 25), empty), bench.scratch() / "rows.jsonl"
        timings.append(command("scan", *paths, "--model", model, "--out", out))
    yield _growth("scan: 100,000 files against 1,000, one in 25 an avatar", *timings)


def many_rows(bench: Bench) -> Rows:
    peak = call("trees:first_trees", 202_000, bench.work).megabytes
    yield "XGBoost, 202,000 rows, the first five trees", f"{peak:,.0f} MB", "", ""


CASES = {
    case.__name__: case
    for case in (
        start,
        prepare,
        pipeline,
        train,
        compiled,
        predict,
        trees,
        scan,
        others,
        growth,
        many_photos,
        many_rows,
    )
}
