"""Report postures and actions for each seat, from the poses of a video."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_device, add_out_folder, add_overwrite
from mmposemask.reports.counts import counted

NEEDS = ("cv2",)  # --model asks for the rest

_WELL_SEEN = 0.8  # coverage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("poses", type=Path, metavar="POSES", help="a NAME.poses.jsonl from `predict`")
    add_out_folder(parser)
    add("--seats", type=Path, metavar="FILE", help="seats, zones and thresholds (default: found)")
    add("--by-track", action="store_true", help="report by track, for people who do not sit")
    add("--coded", type=Path, metavar="FILE", help="your own intervals, to report the agreement")
    add("--model", type=Path, metavar="CHECKPOINT", help="also recognise this ST-GCN's actions")
    add_device(parser)
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    from mmposemask.actions.job import report_actions
    from mmposemask.reports.shares import shown

    options = "seats", "coded", "model", "device", "by_track", "overwrite"
    done = report_actions(args.poses, args.out, **{name: getattr(args, name) for name in options})
    subjects, unit = done.analysis.subjects, done.analysis.unit
    seated = sum(len(subject.rows) for subject in subjects)
    edges = done.analysis.recording.edges
    print(f"The poses run from {edges[0]:.1f} to {edges[-1]:.1f} s")
    found = f"{counted(len(subjects), unit)} with {counted(seated, 'pose')}"
    print(f"{found}; {len(done.analysis.left_over):,} with no {unit}")
    if unit == "seat" and (poor := [s.name for s in subjects if s.coverage < _WELL_SEEN]):
        print(f"Seen for less than {_WELL_SEEN:.0%} of the time: {', '.join(poor)}")
    for each in done.agreements:
        ratios = {"precision": each.precision, "recall": each.recall, "kappa": each.kappa}
        print(
            f"{each.posture}: {', '.join(f'{k} {shown(v, 2)}' for k, v in ratios.items())}; "
            f"{each.unjudged_seconds:g} of {each.coded_seconds:g} coded seconds could not be judged"
        )
    print(*done.written, sep="\n")
