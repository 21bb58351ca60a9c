<!-- A quadruped with the dimensions, masses and limits of a Unitree Go2, in primitive shapes. x is ahead, z up.
     It meets the world but not itself. Feet and knees grip; the chin and the shins are smooth. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <default>
    <default class="quadruped">
      <joint axis="0 1 0" damping="0.1" armature="0.01"/>
      <geom contype="0" conaffinity="1" friction="0.5" priority="2" rgba="0.72 0.74 0.8 1"/>
      <site size="0.005" group="4"/>
      <!-- A motor with its own position and speed loop, whose gains the driver sets. -->
      <general biastype="affine" forcerange="-23.7 23.7"/>
      <default class="abduction"><joint axis="1 0 0" range="-1.0472 1.0472"/></default>
      <default class="fore_thigh"><joint range="-1.5708 3.4907"/></default>
      <default class="hind_thigh"><joint range="-0.5236 4.5379"/></default>
      <default class="knee"><joint range="-2.7227 -0.83776"/><general forcerange="-45.43 45.43"/></default>
      <default class="motor"><geom type="cylinder" size="0.046 0.02" quat="1 1 0 0" contype="0" conaffinity="0"/></default>
      <default class="thigh"><geom type="capsule" size="0.015" fromto="0 0 0 0 0 -0.19"/></default>
      <default class="shin">
        <geom type="capsule" size="0.011" fromto="0.006 0 -0.02 0.02 0 -0.18" condim="1" rgba="0.3 0.31 0.34 1"/>
      </default>
      <default class="foot">
        <geom size="0.022" pos="0 0 -0.213" friction="0.8" solref="0.01 1" rgba="0.1 0.1 0.1 1"/>
        <default class="kneecap"><geom size="0.018" pos="0 0 0" rgba="0.3 0.31 0.34 1"/></default>
      </default>
    </default>
  </default>
  <worldbody>
    <body name="trunk" childclass="quadruped">
      <freejoint name="trunk"/>
      <inertial pos="0.021 0 -0.005" mass="6.921" diaginertia="0.0245 0.098 0.107"/>
      <geom name="trunk" type="box" size="0.24 0.075 0.057"/>
      <geom name="head" type="capsule" size="0.05" fromto="0.22 0 0.01 0.265 0 0.01"/>
      <geom name="chin" size="0.047" pos="0.293 0 -0.06" condim="1" rgba="0.15 0.15 0.17 1"/>
      <body name="FL_hip" pos="0.1934 0.0465 0">
        <inertial pos="-0.0054 0 0" mass="0.678" diaginertia="0.00048 0.00088 0.0006"/>
        <joint name="FL_hip" class="abduction"/>
        <body name="FL_thigh" pos="0 0.0955 0">
          <inertial pos="-0.004 -0.022 -0.033" mass="1.152" diaginertia="0.0058 0.0058 0.001"/>
          <joint name="FL_thigh" class="fore_thigh"/>
          <geom class="motor" pos="0 -0.015 0"/>
          <geom class="thigh"/>
          <body name="FL_calf" pos="0 0 -0.213">
            <inertial pos="0.006 0 -0.141" mass="0.241" diaginertia="0.0015 0.0015 0.00005"/>
            <joint name="FL_calf" class="knee"/>
            <geom class="kneecap" name="FL_knee"/>
            <geom class="shin"/>
            <geom class="foot" name="FL_foot"/>
            <site name="FL_foot" pos="0 0 -0.213"/>
          </body>
        </body>
      </body>
      <body name="FR_hip" pos="0.1934 -0.0465 0">
        <inertial pos="-0.0054 0 0" mass="0.678" diaginertia="0.00048 0.00088 0.0006"/>
        <joint name="FR_hip" class="abduction"/>
        <body name="FR_thigh" pos="0 -0.0955 0">
          <inertial pos="-0.004 0.022 -0.033" mass="1.152" diaginertia="0.0058 0.0058 0.001"/>
          <joint name="FR_thigh" class="fore_thigh"/>
          <geom class="motor" pos="0 0.015 0"/>
          <geom class="thigh"/>
          <body name="FR_calf" pos="0 0 -0.213">
            <inertial pos="0.006 0 -0.141" mass="0.241" diaginertia="0.0015 0.0015 0.00005"/>
            <joint name="FR_calf" class="knee"/>
            <geom class="kneecap" name="FR_knee"/>
            <geom class="shin"/>
            <geom class="foot" name="FR_foot"/>
            <site name="FR_foot" pos="0 0 -0.213"/>
          </body>
        </body>
      </body>
      <body name="RL_hip" pos="-0.1934 0.0465 0">
        <inertial pos="0.0054 0 0" mass="0.678" diaginertia="0.00048 0.00088 0.0006"/>
        <joint name="RL_hip" class="abduction"/>
        <body name="RL_thigh" pos="0 0.0955 0">
          <inertial pos="-0.004 -0.022 -0.033" mass="1.152" diaginertia="0.0058 0.0058 0.001"/>
          <joint name="RL_thigh" class="hind_thigh"/>
          <geom class="motor" pos="0 -0.015 0"/>
          <geom class="thigh"/>
          <body name="RL_calf" pos="0 0 -0.213">
            <inertial pos="0.006 0 -0.141" mass="0.241" diaginertia="0.0015 0.0015 0.00005"/>
            <joint name="RL_calf" class="knee"/>
            <geom class="kneecap" name="RL_knee"/>
            <geom class="shin"/>
            <geom class="foot" name="RL_foot"/>
            <site name="RL_foot" pos="0 0 -0.213"/>
          </body>
        </body>
      </body>
      <body name="RR_hip" pos="-0.1934 -0.0465 0">
        <inertial pos="0.0054 0 0" mass="0.678" diaginertia="0.00048 0.00088 0.0006"/>
        <joint name="RR_hip" class="abduction"/>
        <body name="RR_thigh" pos="0 -0.0955 0">
          <inertial pos="-0.004 0.022 -0.033" mass="1.152" diaginertia="0.0058 0.0058 0.001"/>
          <joint name="RR_thigh" class="hind_thigh"/>
          <geom class="motor" pos="0 0.015 0"/>
          <geom class="thigh"/>
          <body name="RR_calf" pos="0 0 -0.213">
            <inertial pos="0.006 0 -0.141" mass="0.241" diaginertia="0.0015 0.0015 0.00005"/>
            <joint name="RR_calf" class="knee"/>
            <geom class="kneecap" name="RR_knee"/>
            <geom class="shin"/>
            <geom class="foot" name="RR_foot"/>
            <site name="RR_foot" pos="0 0 -0.213"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <general name="FL_hip" joint="FL_hip" class="quadruped"/>
    <general name="FL_thigh" joint="FL_thigh" class="quadruped"/>
    <general name="FL_calf" joint="FL_calf" class="knee"/>
    <general name="FR_hip" joint="FR_hip" class="quadruped"/>
    <general name="FR_thigh" joint="FR_thigh" class="quadruped"/>
    <general name="FR_calf" joint="FR_calf" class="knee"/>
    <general name="RL_hip" joint="RL_hip" class="quadruped"/>
    <general name="RL_thigh" joint="RL_thigh" class="quadruped"/>
    <general name="RL_calf" joint="RL_calf" class="knee"/>
    <general name="RR_hip" joint="RR_hip" class="quadruped"/>
    <general name="RR_thigh" joint="RR_thigh" class="quadruped"/>
    <general name="RR_calf" joint="RR_calf" class="knee"/>
  </actuator>
</mujoco>
