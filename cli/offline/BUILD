package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "offline",
    hdrs = ["commands.h"],
    deps = ["//cli:command"],
)
