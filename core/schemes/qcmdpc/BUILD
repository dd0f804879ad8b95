package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "qcmdpc",
    hdrs = ["schemes.h"],
    deps = ["//core/schemes:scheme"],
)
