package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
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
        "//util:files",
        "@system//:absl",
        "@system//:prometheus",
    ],
)
