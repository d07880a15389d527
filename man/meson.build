# scripts/write_man_pages.py makes these from --help, and a test sees that they are current. They
# are kept in the tree because a cross build cannot run the programs.
install_man('graphrun.1', 'schedbench.1')
