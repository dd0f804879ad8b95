package(default_visibility = ["//core:__subpackages__"])

cc_library(
    name = "inversion",
    hdrs = ["inversion.h"],
)

cc_library(
    name = "bit_packing",
    srcs = ["bit_packing.cc"],
    hdrs = ["bit_packing.h"],
    deps = ["//core/base:bytes"],
)
