package(default_visibility = [
    "//server:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "fake_scheme",
    testonly = True,
    hdrs = ["fake_scheme.h"],
    deps = [
        "//core/schemes:scheme",
        "//keystore:key_set",
    ],
)

cc_library(
    name = "key_cache",
    srcs = ["key_cache.cc"],
    hdrs = ["key_cache.h"],
    deps = [
        "//core/base:status",
        "//core/simd:isa",
        "//keystore:key_forms",
        "//keystore:key_set",
        "//server/batching:job",
        "//util:log",
        "//util:mutex",
        "@system//:absl",
    ],
)

cc_library(
    name = "key_ring",
    srcs = ["key_ring.cc"],
    hdrs = ["key_ring.h"],
    deps = [
        "//core/base:constant_time",
        "//core/base:status",
        "//core/schemes:scheme",
        "//keystore:key_directory",
        "//keystore:key_history",
        "//keystore:key_set",
        "//keystore:wrapping_key",
        "//util:log",
        "//util:mutex",
        "@system//:absl",
    ],
)

cc_test(
    name = "keys_test",
    size = "small",
    srcs = [
        "key_cache_test.cc",
        "key_ring_test.cc",
    ],
    deps = [
        ":fake_scheme",
        ":key_cache",
        ":key_ring",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//keystore:key_admin",
        "//keystore:key_directory",
        "//keystore:key_file",
        "//keystore:key_forms",
        "//keystore:key_id",
        "//keystore:state_file",
        "//tests/support:testing",
        "//util:testing",
        "@system//:gtest_main",
    ],
)

cc_test(
    name = "key_ring_property_test",
    size = "small",
    timeout = "moderate",  # The commands wait for the disk.
    srcs = ["key_ring_property_test.cc"],
    deps = [
        ":key_ring",
        "//core/schemes:registry",
        "//core/simd:isa",
        "//keystore:key_admin",
        "//keystore:key_directory",
        "//keystore:state_file",
        "//util:files",
        "//util:testing",
        "@system//:gtest_main",
    ],
)
