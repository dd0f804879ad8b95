package(default_visibility = ["//visibility:public"])

cc_library(
    name = "scheme",
    srcs = ["scheme.cc"],
    hdrs = [
        "scheme.h",
        "scheme_info.h",
    ],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:status",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

cc_library(
    name = "registry",
    srcs = ["registry.cc"],
    hdrs = ["registry.h"],
    deps = [
        ":scheme",
        "//core/schemes/goppa",
        "//core/schemes/hybrid",
        "//core/schemes/mlkem",
        "//core/schemes/qcmdpc",
        "@system//:absl",
    ],
)

cc_library(
    name = "self_test",
    srcs = ["self_test.cc"],
    hdrs = ["self_test.h"],
    deps = [
        ":registry",
        "//core/base:status",
        "//core/simd:isa",
        "@system//:absl",
    ],
)

cc_test(
    name = "registry_test",
    size = "small",
    srcs = ["registry_test.cc"],
    deps = [
        ":registry",
        ":self_test",
        "@system//:gtest_main",
    ],
)
