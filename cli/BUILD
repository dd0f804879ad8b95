package(default_visibility = [
    "//cli:__subpackages__",
    "//loadtest:__subpackages__",
    "//study:__subpackages__",
])

cc_library(
    name = "command",
    srcs = ["command.cc"],
    hdrs = ["command.h"],
    deps = ["@system//:absl"],
)

cc_library(
    name = "parser",
    srcs = [
        "config_file.cc",
        "config_file.h",
        "flag_value.cc",
        "parser.cc",
        "settings.cc",
        "settings.h",
    ],
    hdrs = [
        "flag_value.h",
        "parser.h",
    ],
    copts = ["-Og"],  # It runs once, and is slow to optimise.
    deps = [
        ":command",
        "//core/base:status",
        "//util:files",
        "//util:log",
        "@system//:absl",
    ],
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
        "//cli/manual",
        "//cli/offline",
        "//cli/serve",
        "//core/base:version",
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
