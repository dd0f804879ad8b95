package(default_visibility = [
    "//checks:__subpackages__",
    "//cli:__subpackages__",
    "//server:__subpackages__",
])

cc_library(
    name = "key_ring",
    hdrs = [
        "key_id.h",
        "key_ring.h",
        "key_set.h",
        "wrapping_key.h",
    ],
    deps = [
        "//core/schemes:scheme",
    ],
)
