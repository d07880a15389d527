"""Edits a copy of the headers, to show which changes the ABI check refuses."""

import shutil
import tempfile
import unittest
from pathlib import Path

from check_abi import ROOT, find_breaks


def report_after(header: str, old: str, new: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        include = Path(shutil.copytree(ROOT / "include", Path(folder, "include")))
        path = include / "graphrun" / header
        text = path.read_text()
        assert old in text, f"{header} has no '{old}'"
        path.write_text(text.replace(old, new, 1))
        return find_breaks(include)


class Breaks(unittest.TestCase):
    def test_a_removed_function(self) -> None:
        self.assertIn("gr_now", report_after("common.h", "GR_API uint64_t gr_now(void);", ""))

    def test_a_changed_signature(self) -> None:
        self.assertIn("gr_wait_for", report_after("run.h", "uint64_t timeout", "uint32_t timeout"))

    def test_reordered_fields_of_one_type(self) -> None:
        old = "done;\n    uint64_t failed;"
        self.assertIn("failed", report_after("run.h", old, "failed;\n    uint64_t done;"))

    def test_an_inserted_field(self) -> None:
        self.assertIn("gr_counters", report_after("run.h", "done;", "done;\nuint64_t extra;"))

    def test_a_renamed_field(self) -> None:
        self.assertIn("drop_late", report_after("stream.h", "drop_late;", "drop_stale;"))

    def test_a_field_in_the_padding_at_the_end(self) -> None:
        self.assertIn("extra", report_after("stream.h", "} gr_result;", "int extra; } gr_result;"))

    def test_a_field_appended_to_a_struct_with_no_size(self) -> None:
        report = report_after("tensor.h", "} gr_tensor;", "void *extra; } gr_tensor;")
        self.assertIn("extra", report)

    def test_a_changed_enumerator(self) -> None:
        self.assertIn("GR_BUSY", report_after("common.h", "GR_BUSY = 6", "GR_BUSY = 60"))

    def test_a_changed_constant(self) -> None:
        self.assertIn("GR_OPTIONAL", report_after("function.h", "OPTIONAL = 4", "OPTIONAL = 64"))

    def test_a_constant_whose_value_another_one_has(self) -> None:
        report = report_after("runtime.h", "GR_ALL_CORES = -1", "GR_ALL_CORES = 0")
        self.assertEqual(report, "GR_ALL_CORES was -1, and is 0\n")

    def test_a_removed_constant(self) -> None:
        self.assertIn("GR_ANY was -1, and is gone", report_after("tensor.h", "GR_ANY = -1,", ""))

    def test_a_renamed_constant(self) -> None:
        self.assertIn("GR_ONE_TO_ONE", report_after("graph.h", "GR_ONE_TO_ONE =", "GR_PAIRED ="))

    def test_a_changed_macro(self) -> None:
        self.assertIn("GR_FOREVER", report_after("common.h", "FOREVER UINT64_MAX", "FOREVER (-1)"))

    def test_a_field_in_padding_that_only_armv7_has(self) -> None:
        report = report_after("stream.h", "} gr_frame;", "void *extra; } gr_frame;")
        self.assertTrue(report.startswith("On ARMv7, offsetof(gr_frame, extra)"), report)

    def test_a_changed_policy_interface_with_its_old_version(self) -> None:
        report = report_after("policy.h", "} gr_link;", "double extra; } gr_link;")
        self.assertIn("GR_POLICY_VERSION must rise", report)

    def test_a_changed_back_end_interface_with_its_old_version(self) -> None:
        report = report_after("backend.h", "int64_t stride", "int32_t stride")
        self.assertIn("GR_BACKEND_VERSION must rise", report)

    def test_a_changed_callback(self) -> None:
        self.assertIn("on_worker_start", report_after("runtime.h", "int worker", "long worker"))


class Additions(unittest.TestCase):
    def test_a_function(self) -> None:
        self.assertEqual(report_after("run.h", "#endif", "GR_API void gr_extra(void);\n#endif"), "")

    def test_an_enumerator(self) -> None:
        self.assertEqual(report_after("common.h", "} gr_status;", "GR_EXTRA } gr_status;"), "")

    def test_a_constant(self) -> None:
        self.assertEqual(report_after("tensor.h", "GR_ANY = -1,", "GR_ANY = -1, GR_EXTRA,"), "")

    def test_a_changed_interface_with_a_new_version(self) -> None:
        old = "#define GR_POLICY_VERSION "
        self.assertEqual(report_after("policy.h", old, f"enum {{ GR_EXTRA }};\n{old}1"), "")

    def test_a_comment_in_a_versioned_header(self) -> None:
        self.assertEqual(report_after("backend.h", "#endif", "/* More. */\n#endif"), "")

    def test_fields_past_the_end_of_a_sized_struct(self) -> None:
        new = "uint64_t extra; bool more; } gr_result;"
        self.assertEqual(report_after("stream.h", "} gr_result;", new), "")


if __name__ == "__main__":
    unittest.main()
