"""The job behind `mmposemask actions`: one video's poses in, tables and pictures out."""

import glob
import logging
from dataclasses import dataclass
from pathlib import Path

from mmposemask.actions.agreement import Agreement, agreement_rows, compare, read_coded
from mmposemask.actions.analysis import Analysis, analyse
from mmposemask.actions.pictures import seats_png, timeline_png
from mmposemask.actions.postures import POSTURES
from mmposemask.actions.recording import read_recording, read_settings, video_name
from mmposemask.actions.tables import angle_rows, interval_rows, summary_rows
from mmposemask.compat import require_stack
from mmposemask.errors import InputError
from mmposemask.outputs import claim_run, fingerprint, write_result
from mmposemask.reports.spreadsheet import encode_csv
from mmposemask.seating.plan import NO_CONSENT, SEAT, Region, SeatPlan, encode_plan, read_plan

logger = logging.getLogger("mmposemask")

FORMAT = 1
_RESULTS = (
    "summary.csv",
    "intervals.csv",
    "angles.csv",
    "agreement.csv",
    "timeline.png",
    "seats.png",
)


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    agreements: list[Agreement]
    written: list[Path]


def report_actions(
    poses: Path,
    out: Path,
    *,
    seats: Path | None = None,
    coded: Path | None = None,
    model: Path | None = None,
    device: str | None = None,
    by_track: bool = False,
    overwrite: bool = False,
) -> Outcome:
    """Write `out/NAME.*` for `NAME.poses.jsonl`. Seats that are found go to `NAME.seats.csv`."""
    name = video_name(poses)
    own_seats = out / f"{name}.seats.csv"
    if seats is None and own_seats.exists():  # it may hold edits, and zones above all
        seats = own_seats
        logger.warning("%s: using these seats; delete the file to find them anew", seats)
    plan = _plan(poses, seats)
    recogniser = None
    if model:
        require_stack()
        from mmposemask.actions.recogniser import ActionRecogniser

        recogniser = ActionRecogniser(model, device)
    postures = [*POSTURES, *(recogniser.names if recogniser else [])]
    intervals = read_coded(coded, "track" if by_track else "seat", postures) if coded else []

    recording = read_recording(poses)
    if recogniser and recording.fps < recogniser.windowing.fps / 2:
        logger.warning(
            "%s: has %.2g frames a second, too few to show the motion that the model knows; "
            "run `predict` with --fps %g",
            poses,
            recording.fps,
            recogniser.windowing.fps,
        )
    analysis = analyse(recording, plan, by_track=by_track, recogniser=recogniser)
    if not analysis.subjects:
        raise InputError(
            f"{poses}: nobody is tracked for a second; check the detector"
            if by_track
            else f"{poses}: nobody stays in one place; give --seats, or use --by-track"
        )
    agreements = compare(analysis, intervals)
    contents = _contents(analysis, agreements, name)

    written = []
    if not by_track and not plan.names(SEAT):
        _keep_seats(analysis.plan, own_seats, overwrite=overwrite)
        written.append(own_seats)
    record = {
        "format": FORMAT,
        "poses": fingerprint(poses),
        "seats": encode_plan(analysis.plan).decode("utf-8-sig").splitlines(),
        "by_track": by_track,
        "model": model and fingerprint(model),
    }
    claim_run(
        out / f"{name}.actions.settings.json",
        record,
        outputs=[glob.escape(f"{name}.{result}") for result in _RESULTS],
        inputs=[seats, coded],
        overwrite=overwrite,
    )
    for result, content in contents.items():
        written.append(out / f"{name}.{result}")
        write_result(written[-1], content, overwrite=overwrite)
    return Outcome(analysis, agreements, written)


def _plan(poses: Path, seats: Path | None) -> SeatPlan:
    """Without a file, the zones that `predict` blanked, so that the file we write has them."""
    settings = read_settings(poses)
    if seats is None:
        zones = (Region(NO_CONSENT, "", box) for box in settings.no_consent_zones)
        return SeatPlan(settings.size, tuple(zones))
    plan = read_plan(seats)
    plan.require_size(settings.size, poses)
    return plan


def _keep_seats(plan: SeatPlan, path: Path, *, overwrite: bool) -> None:
    """Seats may be added to the file that `plan` came from. No other is ever replaced."""
    content = encode_plan(plan)
    if path.exists() and path.read_bytes() != content and not path.samefile(plan.source):
        raise InputError(
            f"{path}: holds other seats, which may be your edits; give it as --seats, with the "
            "zones in it, or delete it to find them anew"
        )
    write_result(path, content, overwrite=overwrite)


def _contents(analysis: Analysis, agreements: list[Agreement], name: str) -> dict[str, bytes]:
    contents = {
        "summary.csv": encode_csv(summary_rows(analysis)),
        "intervals.csv": encode_csv(interval_rows(analysis)),
        "angles.csv": encode_csv(angle_rows(analysis)),
        "timeline.png": timeline_png(analysis, name),
    }
    if analysis.unit == "seat":
        contents["seats.png"] = seats_png(analysis)
    if agreements:
        contents["agreement.csv"] = encode_csv(agreement_rows(agreements))
    return contents
