package(default_visibility = ["//core/math/goppa:__subpackages__"])

cc_library(
    name = "params",
    hdrs = [
        "field.h",
        "params.h",
    ],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
    ],
)

cc_library(
    name = "fft_plan",
    srcs = ["fft_plan.cc"],
    hdrs = ["fft_plan.h"],
    deps = [":params"],
)

cc_library(
    name = "goppa",
    srcs = [
        "decoder.cc",
        "error_vector.cc",
        "permutation.cc",
        "polynomial.cc",
        "systematic.cc",
    ],
    hdrs = [
        "decoder.h",
        "error_vector.h",
        "field.h",
        "params.h",
        "permutation.h",
        "polynomial.h",
        "systematic.h",
    ],
    visibility = [
        "//core/schemes/goppa:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":params",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:stage_timer",
        "//core/math/goppa/kernels:batch",
        "//core/math/goppa/kernels:encoder",
        "//core/math/goppa/kernels:encoder_table",
        "//core/math/goppa/kernels:setup",
        "//core/math/goppa/kernels:single",
        "//core/math/goppa/kernels:tables",
        "//core/simd:sort",
        "@system//:sodium",
    ],
)

cc_library(
    name = "naive_decoder",
    testonly = True,
    srcs = ["naive_decoder.cc"],
    hdrs = ["naive_decoder.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [":goppa"],
)

cc_test(
    name = "decoder_test",
    size = "medium",
    srcs = [
        "decoder_test.cc",
        "error_vector_test.cc",
    ],
    deps = [
        ":goppa",
        ":naive_decoder",
        "//tests/support:testing",
        "@system//:gtest_main",
    ],
)
