"""Prints, for each user data in a JSON list, the parts that cloud-init would run or apply.

No handler is called, so no part is run or written, and nothing is fetched.
"""

import email.errors
import json
import logging
import sys
import tempfile

from cloudinit import handlers, stages, user_data, util
from cloudinit.helpers import Paths


class Offline(user_data.UserDataProcessor):
    def _do_include(self, content, append_msg):
        sys.exit("an input holds an include")


def acted_on(processor, handled, text):
    try:
        message = processor.process(text.encode())
    except Exception:
        return []
    walked = []
    handlers.walk(message, lambda _, *part: walked.append(part), {})
    sources = [part for part in message.walk() if part.get_content_maintype() != "multipart"]
    parts = []
    for (filename, payload, headers), source in zip(walked, sources):
        kind = headers["Content-Type"]
        # Python hands such a body on undecoded and without its line ends, which leaves nothing to run.
        is_garbled = any(isinstance(d, email.errors.InvalidBase64LengthDefect) for d in source.defects)
        if kind not in handled or is_garbled or not payload.strip():
            continue
        try:
            util.encode_text(payload)
        except UnicodeEncodeError:
            continue
        commands = payload.split("\n")
        if kind == "text/cloud-config":
            config = util.load_yaml(payload)
            if config is None:
                continue
            runcmd = config.get("runcmd")
            commands = [str(command) for command in runcmd] if isinstance(runcmd, list) else []
        name = util.clean_filename(filename)
        parts.append({"type": kind, "name": name, "body": payload, "commands": commands})
    return parts


logging.disable()
with tempfile.TemporaryDirectory() as folder, open(sys.argv[1], encoding="utf-8") as inputs:
    paths = Paths({"cloud_dir": folder, "run_dir": folder})
    init = stages.Init()
    init._paths = paths
    handled = {kind for handler in init._default_handlers() for kind in handler.list_types()}
    processor = Offline(paths)
    json.dump([acted_on(processor, handled, text) for text in json.load(inputs)], sys.stdout)
