"""The systemd units, checked without a running systemd."""

import unittest

from deployment import DEPLOY, PROGRAM, DeploymentTest, output_of

SERVICE = DEPLOY / "systemd" / "strikeflow.service"
TEMPLATE = DEPLOY / "systemd" / "strikeflow@.service"


class Units(DeploymentTest):
    def test_systemd_finds_nothing_wrong(self):
        for unit in SERVICE.parent.iterdir():
            text = unit.read_text().replace("/usr/bin/strikeflow", str(PROGRAM))
            (self.scratch / unit.name).write_text(text)
        names = [SERVICE.name, "strikeflow@1.service", "strikeflow-devices.service"]
        verify = ["systemd-analyze", "verify", "--recursive-errors=no", "--man=no"]
        self.assertEqual(output_of(*verify, *(self.scratch / name for name in names)), "")

    def test_both_units_are_confined(self):
        for unit in (SERVICE, TEMPLATE):
            output_of("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)

    def test_the_template_differs_only_in_its_names_and_its_gpu(self):
        shared = [unit.read_text().partition("\nType=notify\n")[2] for unit in (SERVICE, TEMPLATE)]
        self.assertIn("RestartPreventExitStatus=2", shared[0])
        self.assertEqual(*shared)


if __name__ == "__main__":
    unittest.main()
