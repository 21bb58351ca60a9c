"""Print what the voice node would hear in each file: a line for each, empty where nothing was said."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, MP3, M4A or Ogg")
    parser.add_argument("--scene", help="expect the names in this scene")
    parser.add_argument("--language", help="a Whisper language code, such as en or de")
    parser.add_argument("--whisper-size", help="tiny, base, small, ...")
    parser.add_argument("--backend", choices=["ctranslate2", "openai-whisper"])


def run(args: argparse.Namespace) -> int:
    from sayso_core.scene import load_scene
    from sayso_voice.files import hear_file, names_in
    from sayso_voice.settings import voice_settings

    settings = voice_settings(language=args.language, whisper_size=args.whisper_size, backend=args.backend)
    names = names_in(load_scene(args.scene)) if args.scene else []
    for file in args.files:
        print(hear_file(file, names, settings).text, flush=True)
    return 0
