package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "input",
    hdrs = ["input.h"],
    deps = ["//server/keys:key_ring"],
)

cc_library(
    name = "output",
    hdrs = ["output.h"],
    deps = [
        "//cli:command",
        "//core/base:bytes",
    ],
)
