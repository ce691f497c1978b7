from metrics.assembly.systems import usual_distance
from metrics.ranking.scoring import DISTANCES
from pages.common.desk import Desk
from pages.common.files import require_files
from pages.common.results import settings_row, show_results
from pages.common.settings import KEPT

desk = Desk.of("features")
require_files(
    desk,
    "Drop query and gallery features or hash codes, with their labels or with pairs as ground "
    "truth",
    {
        "Features: a row for each item, in files named like query_64.npy and gallery_64.npy": (
            " 1, -1,  1,  1\n-1, -1,  1, -1\n 1,  1, -1,  1"
        ),
        "Labels: a class for each item, or rows of 0 and 1, named like query_labels.txt": (
            "cat\ndog\ncat;dog"
        ),
    },
)

row = settings_row()
usual = usual_distance(desk.roles())
distance = row.selectbox(
    "Distance",
    DISTANCES,
    DISTANCES.index(usual),
    format_func=lambda name: "Dot product" if name == "dot" else name.title(),
    key=desk.key("distance", usual),
    width=150,
    **KEPT,
)
show_results(desk, row, distance=distance)
