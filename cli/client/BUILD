package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "client",
    srcs = [
        "commands.cc",
        "connection.cc",
        "connection.h",
    ],
    hdrs = ["commands.h"],
    deps = [
        "//cli:command",
        "//cli/io:input",
        "//cli/io:output",
        "//core/base:status",
        "//core/envelopes",
        "//proto:health",
        "//proto:kem",
        "@system//:absl",
        "@system//:grpc",
    ],
)
