package(default_visibility = [
    "//cli:__subpackages__",
    "//loadtest:__subpackages__",
])

cc_library(
    name = "command",
    srcs = ["command.cc"],
    hdrs = ["command.h"],
    deps = ["@system//:absl"],
)

cc_library(
    name = "parser",
    srcs = ["parser.cc"],
    hdrs = ["parser.h"],
    copts = ["-Og"],  # It runs once, and is slow to optimise.
    deps = [":command"],
)

cc_library(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        ":parser",
        "//cli/bench",
        "//cli/client",
        "//cli/keys",
        "//cli/offline",
        "//cli/serve",
        "//util:standard_streams",
    ],
)

cc_test(
    name = "parser_test",
    size = "small",
    srcs = ["parser_test.cc"],
    deps = [
        ":parser",
        "@system//:gtest_main",
    ],
)
