package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "client",
    hdrs = ["commands.h"],
    deps = ["//cli:command"],
)
