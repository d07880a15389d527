<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xff" complete_cpuset="0xff" nodeset="0x1" complete_nodeset="0x1" allowed_cpuset="0xff" allowed_nodeset="0x1">
    <info name="Description" value="Made up: two performance cores with two threads each, one of them favoured, and four efficiency cores"/>
    <object type="NUMANode" os_index="0" cpuset="0xff" complete_cpuset="0xff" nodeset="0x1" complete_nodeset="0x1" local_memory="4294967296"/>
    <object type="L2Cache" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" cache_size="1310720" depth="2" cache_type="0">
      <object type="Core" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
    </object>
    <object type="L2Cache" cpuset="0xc" complete_cpuset="0xc" nodeset="0x1" complete_nodeset="0x1" cache_size="1310720" depth="2" cache_type="0">
      <object type="Core" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1"/>
        <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
    </object>
    <object type="L2Cache" cpuset="0xf0" complete_cpuset="0xf0" nodeset="0x1" complete_nodeset="0x1" cache_size="2097152" depth="2" cache_type="0">
      <object type="Core" os_index="2" cpuset="0x10" complete_cpuset="0x10" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="4" cpuset="0x10" complete_cpuset="0x10" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Core" os_index="3" cpuset="0x20" complete_cpuset="0x20" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="5" cpuset="0x20" complete_cpuset="0x20" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Core" os_index="4" cpuset="0x40" complete_cpuset="0x40" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="6" cpuset="0x40" complete_cpuset="0x40" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Core" os_index="5" cpuset="0x80" complete_cpuset="0x80" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="7" cpuset="0x80" complete_cpuset="0x80" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
    </object>
  </object>
  <cpukind cpuset="0x3">
    <info name="LinuxCapacity" value="1024"/>
    <info name="CoreType" value="IntelCore"/>
    <info name="FrequencyMaxMHz" value="4800"/>
  </cpukind>
  <cpukind cpuset="0xc">
    <info name="LinuxCapacity" value="1024"/>
    <info name="CoreType" value="IntelCore"/>
    <info name="FrequencyMaxMHz" value="4600"/>
  </cpukind>
  <cpukind cpuset="0xf0">
    <info name="LinuxCapacity" value="1024"/>
    <info name="CoreType" value="IntelAtom"/>
    <info name="FrequencyMaxMHz" value="4000"/>
  </cpukind>
</topology>
