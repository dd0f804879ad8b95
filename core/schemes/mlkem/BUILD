package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "mlkem",
    hdrs = ["schemes.h"],
    deps = ["//core/schemes:scheme"],
)
