package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "manual",
    srcs = [
        "completion.cc",
        "manual.cc",
    ],
    hdrs = ["commands.h"],
    copts = ["-Og"],  # It runs once, and is slow to optimise.
    deps = [
        "//cli:command",
        "//cli:parser",
        "//cli/io:output",
        "@system//:absl",
    ],
)
