package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "goppa",
    hdrs = ["schemes.h"],
    deps = ["//core/schemes:scheme"],
)
