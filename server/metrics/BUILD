package(default_visibility = [
    "//checks:__subpackages__",
    "//server:__subpackages__",
])

cc_library(
    name = "metrics",
    srcs = [
        "metrics.cc",
        "scrape.cc",
    ],
    hdrs = [
        "labels.h",
        "metrics.h",
        "scrape.h",
    ],
    deps = [
        "//core/schemes:scheme",
        "//server/util:files",
        "@system//:absl",
        "@system//:prometheus",
    ],
)
