package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "hybrid",
    hdrs = ["schemes.h"],
    deps = ["//core/schemes:scheme"],
)
