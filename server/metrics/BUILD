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

cc_library(
    name = "endpoint",
    srcs = ["endpoint.cc"],
    hdrs = ["endpoint.h"],
    deps = [
        ":metrics",
        "//server/rpc:acceptor",
        "@system//:absl",
        "@system//:microhttpd",
        "@system//:prometheus",
    ],
)
