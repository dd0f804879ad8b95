package(default_visibility = ["//cli:__subpackages__"])

cc_library(
    name = "serve",
    hdrs = ["commands.h"],
    deps = ["//cli:command"],
)
