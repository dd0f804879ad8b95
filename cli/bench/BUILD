package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "bench",
    hdrs = ["commands.h"],
    deps = ["//cli:command"],
)
