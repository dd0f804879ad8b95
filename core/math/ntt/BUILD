package(default_visibility = [
    "//core:__subpackages__",
    "//study:__subpackages__",
])

cc_library(
    name = "ntt",
    srcs = ["transform.cc"],
    hdrs = ["transform.h"],
    deps = [
        "//core/math/ntt/kernels",
        "//core/math/ntt/kernels:tables",
        "//core/simd:dispatch",
    ],
)
