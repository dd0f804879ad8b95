package(default_visibility = [
    "//checks:__subpackages__",
    "//cli:__subpackages__",
    "//server:__subpackages__",
])

cc_library(
    name = "key_admin",
    srcs = ["key_admin.cc"],
    hdrs = ["key_admin.h"],
    deps = [
        ":key_directory",
        ":key_id",
        ":wrapping_key",
        "//core/base:constant_time",
        "//core/base:status",
        "//core/schemes:scheme",
        "//server/util:files",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_cache",
    srcs = ["key_cache.cc"],
    hdrs = ["key_cache.h"],
    deps = [
        ":key_forms",
        ":key_set",
        "//core/base:status",
        "//core/simd:isa",
        "//server/util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_directory",
    srcs = ["key_directory.cc"],
    hdrs = ["key_directory.h"],
    deps = [
        ":key_file",
        ":key_id",
        ":key_set",
        ":state_file",
        ":wrapping_key",
        "//core/base:status",
        "//core/schemes:registry",
        "//server/util:change_detector",
        "//server/util:files",
        "//server/util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_file",
    srcs = ["key_file.cc"],
    hdrs = ["key_file.h"],
    deps = [
        ":key_id",
        ":wrapping_key",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:random",
        "//core/base:secret",
        "//core/base:status",
        "//core/message:aead",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_forms",
    srcs = ["key_forms.cc"],
    hdrs = ["key_forms.h"],
    deps = [
        ":key_set",
        "//core/base:bytes",
        "//core/schemes:scheme",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_id",
    srcs = ["key_id.cc"],
    hdrs = ["key_id.h"],
    deps = [
        "//core/base:status",
        "//server/util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_ring",
    srcs = ["key_ring.cc"],
    hdrs = ["key_ring.h"],
    deps = [
        ":key_cache",
        ":key_directory",
        ":key_set",
        ":wrapping_key",
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:status",
        "//core/schemes:scheme",
        "//server/util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_set",
    srcs = ["key_set.cc"],
    hdrs = ["key_set.h"],
    deps = [
        ":key_id",
        "//core/base:hash",
        "//core/base:secret",
        "//core/base:status",
        "//core/message",
        "//core/schemes:scheme",
        "//server/util:log",
        "@system//:absl",
    ],
)

cc_library(
    name = "state_file",
    srcs = ["state_file.cc"],
    hdrs = ["state_file.h"],
    deps = [
        ":key_id",
        "//core/base:bytes",
        "//core/base:hash",
        "@system//:absl",
    ],
)

cc_library(
    name = "wrapping_key",
    srcs = ["wrapping_key.cc"],
    hdrs = ["wrapping_key.h"],
    deps = [
        "//core/base:bytes",
        "//core/base:constant_time",
        "//core/base:hash",
        "//core/base:secret",
        "//core/message:aead",
    ],
)

cc_test(
    name = "keys_test",
    size = "small",
    srcs = [
        "formats_test.cc",
        "key_cache_test.cc",
        "key_ring_test.cc",
    ],
    data = glob(["testdata/**"]),
    deps = [
        ":key_admin",
        ":key_cache",
        ":key_directory",
        ":key_file",
        ":key_forms",
        ":key_id",
        ":key_ring",
        ":state_file",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//core/testing",
        "//server/util:testing",
        "@system//:gtest_main",
    ],
)
