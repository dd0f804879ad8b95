package(default_visibility = [
    "//core:__subpackages__",
    "//study:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "isa",
    srcs = ["isa.cc"],
    hdrs = ["isa.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":dispatch",
        "@system//:absl",
    ],
)

cc_library(
    name = "dispatch",
    hdrs = ["dispatch.h"],
)

cc_library(
    name = "keccak",
    hdrs = ["keccak.h"],
    deps = [
        ":dispatch",
        "//core/base:bytes",
        "//core/simd/kernels:keccak",
        "//core/simd/kernels:tables",
    ],
)

cc_library(
    name = "sha2",
    srcs = ["sha2.cc"],
    hdrs = ["sha2.h"],
    deps = [
        ":dispatch",
        "//core/base:bytes",
        "//core/base:secret",
        "//core/simd/kernels:sha2",
        "//core/simd/kernels:tables",
    ],
)

cc_library(
    name = "narrow",
    hdrs = ["narrow.h"],
    deps = [
        ":dispatch",
        "//core/base:bytes",
        "//core/simd/kernels:keccak",
        "//core/simd/kernels:sha2",
        "//core/simd/kernels:tables",
    ],
)

cc_library(
    name = "sort",
    hdrs = ["sort.h"],
    deps = [
        ":dispatch",
        "//core/simd/kernels:sort",
        "//core/simd/kernels:tables",
    ],
)

cc_test(
    name = "simd_test",
    size = "small",
    srcs = [
        "isa_test.cc",
        "keccak_test.cc",
        "sha2_test.cc",
        "sort_test.cc",
    ],
    deps = [
        ":isa",
        ":keccak",
        ":sha2",
        ":sort",
        "//tests/support:testing",
        "@system//:crypto",
        "@system//:gtest_main",
    ],
)
