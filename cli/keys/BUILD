package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "keys",
    hdrs = ["commands.h"],
    deps = ["//cli:command"],
)
