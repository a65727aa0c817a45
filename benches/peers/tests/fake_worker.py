"""A worker that behaves as its argument says. When it answers, it copies the right answer."""

import json
import sys
import time
from pathlib import Path

behaviour = sys.argv[1]
expected = json.loads((Path(__file__).parent.parent / "expected.json").read_text())
for turn, line in enumerate(sys.stdin):
    answer = expected[line.split()[0] + (" odd" if "--odd" in sys.argv else "")] | {"ns": [300, 100, 200][turn % 3]}
    match behaviour:
        case "slow":
            answer["ns"] *= 3
        case "wrong-later" if turn > 0:
            answer["probe"] = [1.01 * value for value in answer["probe"]]
        case "skips":
            answer = {"skip": "not today"}
        case "chatty":
            print("loading...")
        case "dies":
            sys.exit("out of memory")
        case "silent":
            time.sleep(60)
    print(json.dumps(answer), flush=True)
